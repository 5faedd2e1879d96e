package dev.weft.system;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import java.util.Arrays;

/** Types command lines, whose words are parted by spaces. */
final class Typist {
    private Typist() {}

    static Child type(Host host, String line) {
        String[] words = line.split(" ");
        return host.weft(words[0], Arrays.copyOfRange(words, 1, words.length));
    }

    static Child succeed(Host host, String line) {
        return type(host, line).awaitSuccess();
    }

    /** Gives the one line of its error. */
    static String fail(Host host, String line, int status) {
        return Outcomes.onlyErrorLine(type(host, line), status);
    }
}
