package dev.weft.system.monitoring;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Some PromQL, and the names in it. A wrong name need not empty the result, as in {@code sum by (wrong)}.
 *
 * @param caption a legend or a summary, which names labels of the result
 */
record Query(String origin, String expression, String caption) {
    private static final Pattern GROUPING =
            Pattern.compile("\\b(?:by|without|on|ignoring|group_left|group_right)\\s*\\(([^)]*)\\)");
    private static final Pattern SELECTOR = Pattern.compile("\\b[a-zA-Z_][\\w:]*+(?!\\s*\\()(?:\\{[^}]*})?");
    private static final Pattern MATCHER = Pattern.compile("[{,]\\s*(\\w+)\\s*[=!]");
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{\\{ ?(?:\\$labels\\.)?(\\w+) ?}}");
    private static final Set<String> KEYWORDS = Set.of("and", "or", "unless", "bool", "offset");

    /** Fills in Grafana's variables. */
    Query with(Map<String, String> variables) {
        String filled = Pattern.compile("\\$(\\w+)")
                .matcher(expression)
                .replaceAll(variable -> variables.getOrDefault(variable.group(1), "unknown variable"));
        return new Query(origin, filled, caption);
    }

    /** Cuts off the last comparison. */
    Query withoutThreshold() {
        return new Query(origin, expression.replaceFirst("(?s) [<>] [^<>]*$", ""), caption);
    }

    List<String> selectors() {
        return SELECTOR.matcher(GROUPING.matcher(expression).replaceAll(""))
                .results()
                .map(MatchResult::group)
                .filter(word -> !KEYWORDS.contains(word))
                .distinct()
                .toList();
    }

    List<String> groupingLabels() {
        return found(GROUPING, expression)
                .flatMap(list -> Stream.of(list.split("[, ]+")))
                .filter(label -> !label.isEmpty())
                .toList();
    }

    List<String> captionLabels() {
        return found(PLACEHOLDER, caption).toList();
    }

    static List<String> labelsOf(String selector) {
        return found(MATCHER, selector).toList();
    }

    private static Stream<String> found(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1));
    }
}
