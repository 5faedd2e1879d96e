package dev.weft.cli.bench;

import java.util.List;

/**
 * Where a benchmark process runs and what it connects to.
 *
 * @param launcher the words to put before a command to run it on that host; none for this host
 * @param mainClass a class whose {@code main} calls {@link Worker#run}
 * @param url the server on that host
 */
public record Side(List<String> launcher, Class<?> mainClass, String url) {}
