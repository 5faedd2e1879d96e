package dev.weft.cli.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Text;
import org.jspecify.annotations.Nullable;

/** The names that a sender may choose: those of plain, visible files directly in the receiver's directory. */
final class FileNames {
    private static final int MAX_BYTES = 255;

    private FileNames() {}

    /** Why the name cannot be used, or null if it can. */
    static @Nullable String fault(String name) {
        String fault;
        if (name.isEmpty() || name.getBytes(UTF_8).length > MAX_BYTES) {
            fault = "is empty, or has over " + MAX_BYTES + " bytes";
        } else if (name.contains("/") || name.contains("\\")) {
            fault = "has a slash or a backslash";
        } else if (name.startsWith(".") || name.startsWith("-")) {
            fault = "begins with a dot or a hyphen";
        } else if (!Text.printable(name).equals(name)) {
            fault = "has a control character";
        } else {
            return null;
        }
        return "The name " + Text.quoted(name) + " " + fault + ". Send the file under another, with --as NAME.";
    }
}
