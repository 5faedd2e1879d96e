package dev.weft.server;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Looks a setting up in the flags, then the environment, then the file. The first that has a list gives all of it. */
final class SettingSources implements Source {
    private final Map<String, String> flags;
    private final Map<String, String> environment;
    private final @Nullable Path path;
    private final Section file;

    /** Flags are keyed by the setting's name alone, and hold lists with commas. A file that is given here wins over {@code config}. */
    SettingSources(Map<String, String> flags, Map<String, String> environment, @Nullable Path file) {
        Variables.refuseNearMisses(environment);
        this.flags = flags;
        this.environment = environment;
        path = Optional.ofNullable(file)
                .or(() -> outsideFile(Setting.CONFIG).map(written -> written.parse(Path::of)))
                .orElse(null);
        this.file = path == null ? Section.EMPTY : Section.of(path);
    }

    Optional<Path> path() {
        return Optional.ofNullable(path);
    }

    /** With what the file holds now. */
    SettingSources again() {
        return new SettingSources(flags, environment, path);
    }

    Section file() {
        return file;
    }

    @Override
    public Optional<Written> one(Setting setting) {
        return outsideFile(setting).or(() -> file.one(setting));
    }

    @Override
    public Optional<List<Written>> many(Setting setting) {
        return outsideFile(setting).map(Written::splitAtCommas).or(() -> file.many(setting));
    }

    private Optional<Written> outsideFile(Setting setting) {
        return Optional.ofNullable(flags.get(setting.key()))
                .map(text -> new Written(text, setting.flag()))
                .or(() -> Optional.ofNullable(environment.get(setting.variable()))
                        .filter(text -> !text.isBlank())
                        .map(text -> new Written(text, setting.variable())));
    }
}
