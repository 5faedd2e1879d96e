package dev.weft.server;

import dev.weft.nats.auth.Login;
import dev.weft.server.Setting.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Reads {@code nats-users}. Its errors quote neither a value nor an unknown key, since a mistake can put a secret in either. */
final class UserSections {
    private static final int MAX_USERS = 1024;
    private static final Map<Setting, Login.Kind> KINDS = Map.of(
            Setting.PASSWORD, Login.Kind.PASSWORD, Setting.TOKEN, Login.Kind.TOKEN, Setting.NKEY, Login.Kind.NKEY);

    private UserSections() {}

    /** An empty list is refused, since it would let everyone in. A name may come twice, so that its secret can be changed without a gap. */
    static List<Login> read(Branch list) {
        List<Branch> items = list.asItems();
        if (items.isEmpty() || items.size() > MAX_USERS) {
            throw list.bad("has " + items.size() + " items. Give it from 1 to " + MAX_USERS + ", or leave it out.");
        }
        Map<String, Branch> owners = new HashMap<>();
        List<Login> logins = new ArrayList<>();
        for (Branch item : items) {
            Login login = login(item);
            Branch earlier = login.kind() == Login.Kind.PASSWORD ? null : owners.put(login.secret(), item);
            if (earlier != null) {
                throw item.bad("has the same token or nkey as " + earlier.key() + ". Give each its own.");
            }
            logins.add(login);
        }
        return logins;
    }

    private static Login login(Branch item) {
        item.entries().forEach(entry -> requireKnownKey(item, entry));
        var section = new Section(Scope.NATS_USER, item);
        List<Setting> given = KINDS.keySet().stream()
                .filter(key -> section.branch(key).isPresent())
                .toList();
        if (section.branch(Setting.USER_NAME).isEmpty() || given.size() != 1) {
            throw item.bad("needs a name, and one of password, token and nkey. Give it those two keys.");
        }
        String name = section.optional(Setting.USER_NAME, text -> text).orElseThrow();
        String secret = section.one(given.getFirst()).orElseThrow().text();
        return section.checked(() -> new Login(name, Objects.requireNonNull(KINDS.get(given.getFirst())), secret));
    }

    private static void requireKnownKey(Branch item, Entry entry) {
        if (entry.isValue()) {
            return;
        }
        List<String> keys =
                Scope.NATS_USER.settings().stream().map(Setting::key).toList();
        String written = entry.steps().getFirst();
        if (keys.stream().noneMatch(key -> Spelling.same(written, key))) {
            throw new Branch(item.key(), item.file(), List.of(entry))
                    .bad("has an unknown key. " + Spelling.guess(written, keys)
                            + "Use keys from these, with a space after the colon: " + String.join(", ", keys) + ".");
        }
        if (entry.steps().size() > 1) {
            throw new Branch(item.key() + "." + written, item.file(), List.of(entry))
                    .bad("is a list or has keys. Give it one value.");
        }
    }
}
