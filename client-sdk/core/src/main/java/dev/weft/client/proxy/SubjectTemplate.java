package dev.weft.client.proxy;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.fabric.Internal;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;

/** A subject or pattern in which whole tokens may be variables, like <code>orders.{region}.created</code>. It is immutable. */
@Internal
public final class SubjectTemplate {
    private static final Pattern VARIABLE = Pattern.compile("\\{[\\p{L}\\p{N}_-]+}");

    private final String text;
    private final String pattern;
    private final List<String> tokens;
    private final Map<String, Integer> positions = new LinkedHashMap<>();

    private SubjectTemplate(String text) {
        this.text = text;
        tokens = List.of(text.split("\\.", -1));
        String[] matching = tokens.toArray(String[]::new);
        for (int i = 0; i < matching.length; i++) {
            String token = matching[i];
            if (VARIABLE.matcher(token).matches()) {
                if (positions.put(token.substring(1, token.length() - 1), i) != null) {
                    throw refusal("has " + token + " twice. Give each variable its own name.");
                }
                matching[i] = "*";
            } else if (token.contains("{") || token.contains("}")) {
                throw refusal("has a misplaced brace. Make each variable a whole token, like orders.{region}.");
            }
        }
        pattern = String.join(".", matching);
        try {
            Subjects.requirePattern(pattern);
        } catch (IllegalArgumentException e) {
            throw new WeftException(Reason.BAD_SUBJECT, e.getMessage());
        }
    }

    /**
     * Parses a template. A variable's name is made of letters, digits, hyphens and underscores.
     *
     * @throws WeftException if it is not valid
     */
    public static SubjectTemplate of(String text) {
        return new SubjectTemplate(text);
    }

    /** The names of the variables, from left to right. */
    public Set<String> variables() {
        return Collections.unmodifiableSet(positions.keySet());
    }

    /** What to subscribe to: each variable becomes {@code *}. */
    public String pattern() {
        return pattern;
    }

    /**
     * The subject that has these values in place of the variables.
     *
     * @throws WeftException if a value is not exactly one token, or the result is not a subject
     */
    public String expand(Map<String, String> values) {
        String[] filled = tokens.toArray(String[]::new);
        positions.forEach((name, position) -> {
            String value = Objects.requireNonNull(values.get(name), () -> "There is no value for {" + name + "}.");
            if (value.isEmpty() || value.chars().anyMatch(c -> c == '.' || c == '*' || c == '>')) {
                throw refusal("cannot take " + Text.quoted(value) + " for {" + name
                        + "}. Give one token, with no dot or wildcard.");
            }
            filled[position] = value;
        });
        String subject = String.join(".", filled);
        try {
            Subjects.requireSubject(subject);
        } catch (IllegalArgumentException e) {
            throw new WeftException(Reason.BAD_SUBJECT, e.getMessage());
        }
        return subject;
    }

    /**
     * What a variable stands for in a subject that matches the {@link #pattern}.
     *
     * @throws IllegalArgumentException if there is no such variable, or the subject is too short to match
     */
    public String extract(String variable, String subject) {
        Integer position = positions.get(variable);
        String[] actual = subject.split("\\.", -1);
        if (position == null || position >= actual.length) {
            throw new IllegalArgumentException("The template " + Text.quoted(text) + " finds no "
                    + Text.quoted(variable) + " in " + Text.quoted(subject)
                    + ". Name one of its variables, and a subject that matches.");
        }
        return actual[position];
    }

    @Override
    public String toString() {
        return text;
    }

    private WeftException refusal(String fault) {
        return new WeftException(Reason.BAD_SUBJECT, "The subject template " + Text.quoted(text) + " " + fault);
    }
}
