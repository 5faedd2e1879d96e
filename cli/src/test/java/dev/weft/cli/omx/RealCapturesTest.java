package dev.weft.cli.omx;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** Checks the tools against captures of real Open-MX nodes, from the directory that WEFT_SHARED names. */
@EnabledIfEnvironmentVariable(named = "WEFT_SHARED", matches = ".+")
class RealCapturesTest {
    @Test
    void everyFrameDecodesWithoutAProblem() throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.list(directory())) {
            files = all.filter(file -> file.toString().endsWith(".pcap")).toList();
        }
        assertThat(files).isNotEmpty().allSatisfy(file -> {
            var out = new StringWriter();
            int count = frames(file).size();
            assertThat(DecodeCommand.decode(input(file), true, out)).isEqualTo(new DecodeCommand.Totals(count, 0, 0));
            assertThat(out.toString()).hasLineCount(count);
        });
    }

    @Test
    void perfOpensAsTheRealToolDoes() throws IOException {
        List<ByteBuffer> frames = frames(directory().resolve("mtu1500-perf-100000.pcap"));
        var plan = new PerfPlan(2, 0, 100_000, 100_001, 2, 0, false, true, false);

        assertThat(frames.get(0).getInt(36)).isEqualTo(PerfRun.KEY);
        assertThat(frames.get(2).getLong(28)).isEqualTo(PerfRun.MATCH);
        assertThat(frames.get(4).slice(32, 43)).isEqualTo(plan.encode().limit(43));
        assertThat(PerfPlan.decode(frames.get(4).slice(32, 44))).isEqualTo(plan);
    }

    private static List<ByteBuffer> frames(Path file) throws IOException {
        CaptureReader reader = CaptureReader.open(input(file));
        List<ByteBuffer> frames = new ArrayList<>();
        for (CaptureReader.Frame frame = reader.next(); frame != null; frame = reader.next()) {
            frames.add(ByteBuffer.wrap(frame.bytes()));
        }
        return frames;
    }

    private static CaptureInput input(Path file) throws IOException {
        return new CaptureInput(new ByteArrayInputStream(Files.readAllBytes(file)), file.toString());
    }

    private static Path directory() {
        return Path.of(System.getenv("WEFT_SHARED"), "openmx", "captures");
    }
}
