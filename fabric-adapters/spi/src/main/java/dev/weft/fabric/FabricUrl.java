package dev.weft.fabric;

import java.util.Locale;
import java.util.regex.Pattern;

/**
 * A place to listen at or connect to, written {@code scheme://address}.
 *
 * @param scheme names the fabric, in lower case
 * @param address means something to that fabric alone
 */
public record FabricUrl(String scheme, String address) {
    private static final int MAX_LENGTH = 1024;
    private static final Pattern FORM = Pattern.compile("([a-zA-Z][a-zA-Z0-9]*)://(\\P{Cntrl}+)");

    /**
     * Reads a URL as a user types it.
     *
     * @throws FabricException if the text is no URL
     */
    public static FabricUrl parse(String text) {
        var matcher = FORM.matcher(text.strip());
        if (text.length() > MAX_LENGTH || !matcher.matches()) {
            throw new FabricException(Text.quoted(text) + " is not a URL"
                    + (text.length() > MAX_LENGTH ? " of at most " + MAX_LENGTH + " characters" : "")
                    + ". Write it like ipc:///dev/shm/weft or tcp://host:port.");
        }
        return new FabricUrl(matcher.group(1).toLowerCase(Locale.ROOT), matcher.group(2));
    }

    @Override
    public String toString() {
        return scheme + "://" + address;
    }
}
