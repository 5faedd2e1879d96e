package dev.weft.server;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Somewhere that settings are written. A bad value is blamed on the place where it stood. */
interface Source {
    int MAX_LIST_SIZE = 256;

    Optional<Written> one(Setting setting);

    /** Empty if the list is not given, which differs from a list that is given with no items. */
    Optional<List<Written>> many(Setting setting);

    /** For a setting whose default is no plain value. */
    default <T> Optional<T> optional(Setting setting, Function<String, T> parser) {
        return one(setting).map(written -> written.parse(parser));
    }

    /** For a setting whose default is a plain value. */
    default <T> T value(Setting setting, Function<String, T> parser) {
        return optional(setting, parser)
                .orElseGet(() -> parser.apply(setting.fallback().text()));
    }

    default <T> List<T> list(Setting setting, Function<String, T> parser) {
        List<Written> items = many(setting).orElse(List.of());
        if (items.size() > MAX_LIST_SIZE) {
            throw ServerException.badSetting("The list has " + items.size() + " items at "
                    + items.getLast().place() + ". Give at most " + MAX_LIST_SIZE + ".");
        }
        return items.stream().map(item -> item.parse(parser)).distinct().toList();
    }
}
