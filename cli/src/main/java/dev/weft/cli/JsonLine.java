package dev.weft.cli;

import com.grack.nanojson.JsonWriter;
import dev.weft.fabric.Text;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a command writes for {@code --json}. */
public final class JsonLine {
    /** Those that one escape of four digits can stand for. */
    private static final Pattern INVISIBLE = Pattern.compile("[\\p{Cc}\\p{Cf}&&[\\x{0}-\\x{FFFF}]]");

    private JsonLine() {}

    /** Maps and lists, without a newline. Beyond what JSON demands, it escapes whatever a terminal would act on. */
    public static String of(Object value) {
        return INVISIBLE
                .matcher(JsonWriter.string(value))
                .replaceAll(found -> Matcher.quoteReplacement(Text.printable(found.group())));
    }
}
