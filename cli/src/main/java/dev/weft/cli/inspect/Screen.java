package dev.weft.cli.inspect;

import dev.weft.cli.Terminal;
import java.io.IOError;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import java.util.Optional;
import org.jline.terminal.Attributes;
import org.jline.terminal.Size;
import org.jline.utils.NonBlockingReader;
import org.jspecify.annotations.Nullable;

/** The whole of the user's terminal, until it is closed and given back as it was. It is safe from any thread. */
final class Screen implements AutoCloseable {
    /** The alternate screen, with no cursor and no wrapping of lines. */
    private static final String ENTER = "\u001b[?1049h\u001b[?25l\u001b[?7l";

    private static final String LEAVE = "\u001b[?7h\u001b[?25h\u001b[?1049l";
    private static final long RESIZE_CHECK_MS = 200;

    private final org.jline.terminal.Terminal terminal;
    private final Attributes original;
    private final PrintStream out = System.out;
    private final boolean coloured = Terminal.isColoured();
    private @Nullable Frame frame;
    private String drawn = "";
    private boolean closed;

    private Screen(org.jline.terminal.Terminal terminal) {
        this.terminal = terminal;
        original = terminal.enterRawMode();
        Attributes attributes = terminal.getAttributes();
        attributes.setLocalFlag(Attributes.LocalFlag.ISIG, true);
        // Ctrl-Z and Ctrl-\ would leave the shell, or a thread dump, on this screen.
        attributes.setControlChar(Attributes.ControlChar.VSUSP, 0);
        attributes.setControlChar(Attributes.ControlChar.VQUIT, 0);
        terminal.setAttributes(attributes);
        out.print(ENTER);
    }

    /** Empty unless both standard input and standard output are a terminal that can move its cursor. */
    static Optional<Screen> open() {
        if (!Terminal.isStandardOutput()
                || System.getenv().getOrDefault("TERM", "").startsWith("dumb")) {
            return Optional.empty();
        }
        try {
            return Optional.of(new Screen(Terminal.open()));
        } catch (IOException | IllegalStateException e) {
            return Optional.empty();
        }
    }

    /** Says whether the screen is still open. */
    synchronized boolean show(Frame next) {
        frame = next;
        drawn = "";
        fit();
        return !closed;
    }

    /** Returns when the user presses q or the terminal has gone, and follows its size until then. */
    void awaitQuit() {
        try {
            NonBlockingReader keys = terminal.reader();
            for (int key = 0; key != 'q' && key != NonBlockingReader.EOF; key = keys.read(RESIZE_CHECK_MS)) {
                fit();
            }
        } catch (IOException | IOError _) {
            // Nobody is left to look at it.
        }
    }

    @Override
    public synchronized void close() throws IOException {
        if (!closed) {
            closed = true;
            out.print(LEAVE);
            terminal.setAttributes(original);
            terminal.close();
        }
    }

    private synchronized void fit() {
        if (closed || frame == null) {
            return;
        }
        Size size = terminal.getSize();
        // A serial line, or a container's terminal at its start, gives no size.
        int width = size.getColumns() > 0 ? size.getColumns() : 80;
        int height = size.getRows() > 0 ? size.getRows() : 24;
        if (!drawn.equals(width + "x" + height)) {
            drawn = width + "x" + height;
            draw(TopView.lines(frame, width, height), height);
        }
    }

    private void draw(List<Line> lines, int height) {
        var text = new StringBuilder();
        for (int row = 0; row < height; row++) {
            Line line = row < lines.size() ? lines.get(row) : Line.EMPTY;
            text.append("\u001b[").append(row + 1).append("H\u001b[K").append(coloured ? line.coloured() : line.text());
        }
        out.print(text);
    }
}
