package dev.weft.server;

import dev.weft.fabric.Text;
import dev.weft.server.Setting.Scope;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A part of a config file that holds the settings of one scope, and no other keys. */
final class Section implements Source {
    static final Section EMPTY = new Section(Scope.MAIN, new Branch("", "", List.of()));

    private static final String ROOT = "weft";

    private final Branch whole;
    private final Map<String, Branch> branches;

    Section(Scope scope, Branch whole) {
        List<String> keys = scope.settings().stream().map(Setting::key).toList();
        String listed = "keys from these: " + String.join(", ", keys);
        this.whole = whole;
        this.branches = whole.asMap(listed, (written, place) -> {
            String nearest = Spelling.nearest(written, keys);
            if (Spelling.same(written, nearest)) {
                return nearest;
            }
            throw place.unknown(
                    Spelling.isNear(written, nearest)
                            ? "Did you mean " + whole.key() + "." + nearest + "?"
                            : "The nearest is " + whole.key() + "." + nearest + ". Use " + listed + ".");
        });
    }

    /** What a file has under {@code weft}. */
    static Section of(Path file) {
        var top = new Branch("", Text.quoted(file.toString()), ConfigFile.read(file));
        Branch root = top.asMap("the key " + ROOT, Section::root).get(ROOT);
        Section section = root == null ? EMPTY : new Section(Scope.MAIN, root);
        if (section.branches.isEmpty()) {
            throw ServerException.badSetting(
                    "The file " + top.file()
                            + " has no settings, so everyone would be allowed everything. Check what wrote it, or leave --config out.");
        }
        return section;
    }

    Optional<Branch> branch(Setting setting) {
        return Optional.ofNullable(branches.get(setting.key()));
    }

    @Override
    public Optional<Written> one(Setting setting) {
        return branch(setting).map(Branch::asValue);
    }

    @Override
    public Optional<List<Written>> many(Setting setting) {
        return branch(setting).map(Branch::asValues);
    }

    /** Makes something of this section's values, and blames the section if they do not go together. */
    <T> T checked(Supplier<T> maker) {
        try {
            return maker.get();
        } catch (IllegalArgumentException e) {
            throw ServerException.badSetting(whole.place() + ": " + e.getMessage());
        }
    }

    private static String root(String written, Branch place) {
        if (Spelling.same(written, ROOT)) {
            return ROOT;
        }
        String nearest = Spelling.nearest(
                written, Scope.MAIN.settings().stream().map(Setting::key).toList());
        throw place.unknown("Did you mean " + (Spelling.isNear(written, ROOT) ? ROOT : ROOT + "." + nearest)
                + "? Every setting stands under '" + ROOT + "'.");
    }
}
