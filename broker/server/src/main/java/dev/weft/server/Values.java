package dev.weft.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Polling;
import dev.weft.fabric.Text;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Wire;
import java.math.BigInteger;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.springframework.boot.convert.DurationStyle;

/** Reads the values of settings. A refusal is an {@link IllegalArgumentException} that says what to write. */
final class Values {
    private static final Pattern HOST_AND_PORT = Pattern.compile("(?:\\[([\\w:.%]+)]|([\\w.-]+)):(\\d{1,5})");
    private static final int MAX_HOST_NAME = 253;
    private static final int MAX_PORT = 65_535;
    private static final int LARGEST_DEFAULT_MESSAGE = 64 << 20;
    private static final Duration MAX_DURATION = Duration.ofDays(365);

    private Values() {}

    static String name(String text) {
        Identity.requireName(text);
        return text;
    }

    /** A host's name may be as long as DNS and Kubernetes allow, and is then shortened. */
    static String brokerName(String text) {
        if (text.getBytes(UTF_8).length > MAX_HOST_NAME) {
            throw new IllegalArgumentException("Write a name of up to " + MAX_HOST_NAME + " bytes.");
        }
        return name(Text.printable(text).equals(text) ? shortened(text, "") : text);
    }

    /** Where both would be too long for a name, the end of the first gives way to its hash, which is the same on every host. */
    static String shortened(String name, String ending) {
        String kept = name;
        String end = ending;
        while ((kept + end).getBytes(UTF_8).length > Wire.MAX_NAME_LENGTH) {
            kept = kept.substring(0, kept.offsetByCodePoints(kept.length(), -1));
            end = "~%08x%s".formatted(name.hashCode(), ending);
        }
        return kept + end;
    }

    static FabricUrl directory(String text) {
        if (text.contains("://")) {
            throw new IllegalArgumentException("Write a path, like /dev/shm/weft, and no URL.");
        }
        if (text.startsWith("~")) {
            throw new IllegalArgumentException("Only a shell knows ~. Write the path in full.");
        }
        return new FabricUrl("ipc", Path.of(text).toAbsolutePath().normalize().toString());
    }

    static String group(String text) {
        if (!text.matches("\\w[\\w.@-]{0,63}")
                || (text.matches("\\d+") && new BigInteger(text).bitLength() >= Integer.SIZE)) {
            throw new IllegalArgumentException(
                    "Write a Unix group's name, or its number up to " + Integer.MAX_VALUE + ".");
        }
        return text;
    }

    static int port(String text) {
        if (!text.matches("[1-9]\\d{0,4}") || Integer.parseInt(text) > MAX_PORT) {
            throw new IllegalArgumentException("Write a port from 1 to " + MAX_PORT + ".");
        }
        return Integer.parseInt(text);
    }

    /** So that a small budget works by itself, without a second setting to make room for the largest message. */
    static int fittingMessage(long budgetBytes) {
        return Math.clamp(budgetBytes / 8, 1, LARGEST_DEFAULT_MESSAGE);
    }

    static int messageSize(String text) {
        long bytes = Sizes.parse(text);
        if (bytes > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("Write a size under 2GiB.");
        }
        return (int) bytes;
    }

    static int count(String text) {
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) == 0) {
            throw new IllegalArgumentException("Write a whole number above zero, of at most nine digits.");
        }
        return Integer.parseInt(text);
    }

    /** A bare number is refused: Spring would take it for milliseconds, and most people for seconds. */
    static Duration duration(String text) {
        String remedy = "Write a time with its unit, above zero and up to 365d, like 500ms, 30s or 2m.";
        Duration duration;
        try {
            duration = DurationStyle.detectAndParse(text.replace(" ", ""));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(remedy, e);
        }
        if (text.matches(".*\\d") || !duration.isPositive() || duration.compareTo(MAX_DURATION) > 0) {
            throw new IllegalArgumentException(remedy);
        }
        return duration;
    }

    static Duration durationOrZero(String text) {
        return text.matches("0 ?(ms|[smhd])?") ? Duration.ZERO : duration(text);
    }

    static boolean truth(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default ->
                throw new IllegalArgumentException(
                        Spelling.guess(text, List.of("true", "false")) + "Write true or false.");
        };
    }

    /** Reads a profile. */
    static boolean neverSleeps(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "latency" -> true;
            case "balanced" -> false;
            default ->
                throw new IllegalArgumentException(
                        Spelling.guess(text, List.of("balanced", "latency")) + "Write balanced or latency.");
        };
    }

    static int core(String text) {
        if (!text.matches("\\d{1,9}")) {
            throw new IllegalArgumentException("Write a processor's number, like 0.");
        }
        return new Polling(false, Integer.parseInt(text)).core();
    }

    /** A URL, or HOST:PORT for TCP. */
    static FabricUrl address(String text) {
        return Urls.parse(HOST_AND_PORT.matcher(text).matches() ? "tcp://" + text : text);
    }

    /** The host is not looked up. */
    static InetSocketAddress hostAndPort(String text) {
        var form = HOST_AND_PORT.matcher(text);
        if (!form.matches() || Integer.parseInt(form.group(3)) > MAX_PORT) {
            throw new IllegalArgumentException("Write HOST:PORT with a port up to 65535, like 127.0.0.1:8080.");
        }
        String host = form.group(1) != null ? form.group(1) : form.group(2);
        return InetSocketAddress.createUnresolved(host, Integer.parseInt(form.group(3)));
    }
}
