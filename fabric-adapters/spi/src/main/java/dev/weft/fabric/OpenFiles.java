package dev.weft.fabric;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How a process shares out its limit of file descriptors. */
@Internal
public record OpenFiles(int limit) {
    private static final Pattern SOFT_LIMIT = Pattern.compile("(?m)^Max open files +(\\d{1,9}) ");

    /** Stands in where the system does not tell. It is Linux's usual ceiling. */
    private static final int USUAL_CEILING = 1 << 20;

    private static final int MAX_RESERVED = 4096;

    /** Asks the kernel, since the JVM's own answer would load its management classes. */
    public static OpenFiles ofThisProcess() {
        try {
            Matcher soft = SOFT_LIMIT.matcher(Files.readString(Path.of("/proc/self/limits")));
            return new OpenFiles(soft.find() ? Integer.parseInt(soft.group(1)) : USUAL_CEILING);
        } catch (IOException e) {
            return new OpenFiles(USUAL_CEILING);
        }
    }

    /** How many may go to links that come in from the network. The rest is for files, local clients and dialling peers. */
    public int forAcceptedLinks() {
        return limit - Math.min(limit / 4, MAX_RESERVED);
    }
}
