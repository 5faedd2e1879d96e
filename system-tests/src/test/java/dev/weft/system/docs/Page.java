package dev.weft.system.docs;

import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Markdown file, and its fenced blocks. */
record Page(String name, String text, List<Block> blocks) {
    private static final Pattern FENCED = Pattern.compile("(?ms)^[ >]*(```+|~~~+)([^\\n]*)\\n(.*?)^[ >]*\\1$");

    /** The line is that of the opening fence. */
    record Block(int line, String language, String text) {}

    static List<Page> all() throws IOException {
        var pages = new ArrayList<>(List.of(read("README.md"), read("examples/README.md")));
        try (Stream<Path> files = Files.walk(Lab.ROOT.resolve("docs"))) {
            for (Path file : files.filter(f -> f.toString().endsWith(".md")).toList()) {
                pages.add(read(Lab.ROOT.relativize(file).toString()));
            }
        }
        return pages;
    }

    static Page read(String name) throws IOException {
        String text = Files.readString(Lab.ROOT.resolve(name));
        return new Page(
                name,
                text,
                FENCED.matcher(text)
                        .results()
                        .map(match -> new Block(
                                (int) text.substring(0, match.start()).lines().count() + 1,
                                match.group(2),
                                match.group(3)))
                        .toList());
    }

    /** The text without its fenced blocks. */
    String prose() {
        return FENCED.matcher(text).replaceAll("");
    }

    /** The first group of each match in the prose. */
    List<String> find(String regex) {
        return Pattern.compile(regex)
                .matcher(prose())
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    List<String> texts(String language) {
        return blocks.stream()
                .filter(block -> block.language.equals(language))
                .map(Block::text)
                .toList();
    }
}
