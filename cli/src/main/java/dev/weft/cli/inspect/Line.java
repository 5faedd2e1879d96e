package dev.weft.cli.inspect;

/** A line of {@code weft top}. Its style only repeats what its words say. */
record Line(String text, Style style) {
    static final Line EMPTY = new Line("", Style.PLAIN);

    enum Style {
        PLAIN("0"),
        TITLE("1"),
        HEADING("1;36"),
        FAINT("2"),
        WARNING("33"),
        FAULT("31");

        private final String code;

        Style(String code) {
            this.code = code;
        }
    }

    String coloured() {
        return "\u001b[" + style.code + "m" + text + "\u001b[0m";
    }
}
