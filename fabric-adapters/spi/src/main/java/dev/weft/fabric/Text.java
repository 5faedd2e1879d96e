package dev.weft.fabric;

/** Makes text from users and peers safe to put in a log line, an error or a terminal. */
public final class Text {
    private static final int MAX_QUOTED_LENGTH = 300;

    private Text() {}

    /** Escapes whatever could end the line, move the cursor or reorder what is shown. */
    public static String printable(String text) {
        var out = new StringBuilder(text.length());
        text.codePoints().forEach(codePoint -> {
            switch (Character.getType(codePoint)) {
                case Character.CONTROL,
                        Character.FORMAT,
                        Character.SURROGATE,
                        Character.LINE_SEPARATOR,
                        Character.PARAGRAPH_SEPARATOR -> out.append("\\u%04x".formatted(codePoint));
                default -> out.appendCodePoint(codePoint);
            }
        });
        return out.toString();
    }

    /** The printable text in single quotes, cut short if it is very long. */
    public static String quoted(String text) {
        String shown = text.length() > MAX_QUOTED_LENGTH ? text.substring(0, MAX_QUOTED_LENGTH) + "..." : text;
        return "'" + printable(shown) + "'";
    }
}
