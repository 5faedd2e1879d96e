package dev.weft.cli.omx;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.cli.CommandException;
import dev.weft.cli.Terminal;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.api.MxFrame;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "decode", description = "Show the Open-MX frames of a pcap or pcapng capture.")
final class DecodeCommand implements Runnable {
    @Parameters(paramLabel = "FILE", description = "The capture, or - for standard input.")
    private String file = "";

    @Option(names = "--json", description = "Write one object a line, with the numeric type and the header's fields.")
    private boolean json;

    /**
     * What a capture held.
     *
     * @param frames the Open-MX frames
     * @param problems how many of those were malformed or unreadable
     * @param others the frames that were left out
     */
    record Totals(long frames, long problems, long others) {}

    @Override
    public void run() {
        boolean piped = file.equals("-");
        var out = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8));
        try (InputStream in = piped ? System.in : new FileInputStream(file)) {
            Totals totals = decode(new CaptureInput(in, piped ? "Standard input" : Text.quoted(file)), json, out);
            if (totals.frames == 0 || totals.problems > 0 || totals.others > 0) {
                System.err.println("Open-MX frames: " + totals.frames + ", with a problem: " + totals.problems
                        + ". Other frames, left out: " + totals.others + ".");
            }
        } catch (FileNotFoundException e) {
            throw CommandException.failure("Cannot open " + e.getMessage() + ". Name a capture that you may read.", e);
        } catch (IOException e) {
            if (!Terminal.isPiped()) {
                throw CommandException.failure(
                        "Cannot write the output: " + e.getMessage() + ". Check where it goes.", e);
            }
        }
    }

    /** Writes the frames before any damage, too. An {@link IOException} is the writer's. */
    static Totals decode(CaptureInput input, boolean json, Writer out) throws IOException {
        CaptureReader reader = CaptureReader.open(input);
        long number = 0;
        long frames = 0;
        long problems = 0;
        BigDecimal start = null;
        int linkType = -1;
        try {
            for (CaptureReader.Frame captured = reader.next(); captured != null; captured = reader.next()) {
                number++;
                start = start == null ? captured.time() : start;
                linkType = linkType == CaptureReader.ETHERNET ? linkType : captured.linkType();
                Optional<MxFrame> described = captured.linkType() == CaptureReader.ETHERNET
                        ? MxFrame.describe(captured.bytes(), captured.wireLength())
                        : Optional.empty();
                if (described.isPresent()) {
                    MxFrame frame = described.orElseThrow();
                    if (frames++ == 0 && !json) {
                        out.write(FrameFormat.HEADING);
                    }
                    problems += frame.problem().isPresent() ? 1 : 0;
                    out.write(
                            json
                                    ? FrameFormat.json(number, captured, frame)
                                    : FrameFormat.row(number, captured, frame, start));
                }
                if (input.isDry()) {
                    out.flush();
                }
            }
        } finally {
            out.flush();
        }
        if (number > 0 && linkType != CaptureReader.ETHERNET) {
            throw input.notEthernet(linkType);
        }
        return new Totals(frames, problems, number - frames);
    }
}
