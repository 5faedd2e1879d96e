package dev.weft.broker;

import dev.weft.fabric.Internal;
import java.text.Normalizer;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Refuses what web pages and word processors put into text, so that it looks like one name and is another. */
@Internal
public final class PastedText {
    /** Spaces other than the plain one, format characters, and the marks and letters that Unicode draws as nothing. */
    private static final String UNSEEN =
            "[\\p{Z}\\p{Cf}\\p{Cs}\\x{7F}-\\x{9F}\\x{34F}\\x{115F}\\x{1160}\\x{17B4}\\x{17B5}"
                    + "\\x{180B}-\\x{180F}\\x{2800}\\x{3164}\\x{FE00}-\\x{FE0F}\\x{FFA0}\\x{FFFC}\\x{FFFD}\\x{E0100}-\\x{E01EF}&&[^ ]]";

    /** Persian, the Indic scripts and emoji are spelled with joiners and variation selectors. */
    private static final String SPELLING = "(?<=\\P{ASCII})[\\x{200C}\\x{200D}\\x{FE0E}\\x{FE0F}]";

    private static final Pattern INVISIBLE = Pattern.compile("(?!" + SPELLING + ")" + UNSEEN);

    private static final String CURLY =
            "\\p{Pi}\\p{Pf}\\x{B4}\\x{2BC}\\x{201A}\\x{201E}\\x{2032}\\x{2033}\\x{300C}-\\x{300F}";
    private static final Pattern QUOTE_AT_AN_END = Pattern.compile("^[" + CURLY + "]|[" + CURLY + "]$");

    /** Between two letters it is an apostrophe. */
    private static final Pattern QUOTE =
            Pattern.compile("(?<!\\p{L})[%1$s]|[%1$s](?!\\p{L})".formatted(CURLY + "'\"`"));

    private static final Pattern DASH = Pattern.compile("[\\p{Pd}\\x{2212}&&[^-]]");
    private static final Pattern OTHER_THAN_ASCII = Pattern.compile("\\P{ASCII}");

    private PastedText() {}

    /**
     * Checks any setting.
     *
     * @throws IllegalArgumentException with the character and the remedy
     */
    public static void requirePlain(String text) {
        refuse(INVISIBLE, text, "which cannot be seen. Type it again by hand.");
        refuse(QUOTE_AT_AN_END, text, "which is a typographic quote. Remove the quotes, or type plain ones.");
    }

    /** Checks a pattern or an identity. One that matches nothing raises no error later, so this is stricter. */
    static void requireExact(String text) {
        requirePlain(text);
        refuse(QUOTE, text, "which would be part of the name. Remove the quotes.");
        refuse(DASH, text, "which is no plain hyphen. Type - in its place.");
        for (Matcher found = OTHER_THAN_ASCII.matcher(text); found.find(); ) {
            String plain = Normalizer.normalize(found.group(), Normalizer.Form.NFKC);
            if (plain.matches("\\p{ASCII}+")) {
                throw refusal(found, "which only looks like " + plain + ". Type that in its place.");
            }
        }
    }

    private static void refuse(Pattern characters, String text, String causeAndRemedy) {
        Matcher found = characters.matcher(text);
        if (found.find()) {
            throw refusal(found, causeAndRemedy);
        }
    }

    private static IllegalArgumentException refusal(Matcher found, String causeAndRemedy) {
        int character = found.group().codePointAt(0);
        return new IllegalArgumentException("Character %d is U+%04X (%s), %s"
                .formatted(
                        found.start() + 1,
                        character,
                        String.valueOf(Character.getName(character)).toLowerCase(Locale.ROOT),
                        causeAndRemedy));
    }
}
