package dev.weft.client.stream;

import dev.weft.fabric.Text;
import dev.weft.protocol.stream.StreamSubjects;

final class Names {
    private Names() {}

    static String require(String name) {
        if (!StreamSubjects.isName(name)) {
            throw new IllegalArgumentException("The name " + Text.quoted(name)
                    + " cannot be used. Choose 1 to 64 ASCII letters, digits, _ and -, with no - in front.");
        }
        return name;
    }
}
