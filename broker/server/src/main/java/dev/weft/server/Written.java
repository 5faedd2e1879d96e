package dev.weft.server;

import dev.weft.broker.PastedText;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * A value as the user wrote it.
 *
 * @param place where it stood, like {@code --name} or {@code weft.name in 'weft.yaml' at line 2}
 */
record Written(String text, String place) {
    /** The parser refuses a value with an exception whose message says what to write instead. */
    <T> T parse(Function<String, T> parser) {
        try {
            PastedText.requirePlain(text.trim());
            if (text.isBlank()) {
                throw new IllegalArgumentException("Give it a value, or leave it out.");
            }
            return parser.apply(text.strip());
        } catch (IllegalArgumentException | FabricException e) {
            throw ServerException.badSetting(
                    "Bad value " + Text.quoted(text) + " for " + place + ". " + e.getMessage());
        }
    }

    List<Written> splitAtCommas() {
        return text.matches("\\s*")
                ? List.of()
                : Arrays.stream(text.split("\\s*,\\s*", -1))
                        .map(item -> new Written(item, place))
                        .toList();
    }
}
