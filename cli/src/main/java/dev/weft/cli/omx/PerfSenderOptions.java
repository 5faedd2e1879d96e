package dev.weft.cli.omx;

import picocli.CommandLine.Option;

/** What only the sender of {@code weft omx perf} chooses. The letters are those of omx_perf. */
final class PerfSenderOptions {
    @Option(
            names = {"-r", "--to-endpoint"},
            paramLabel = "N",
            description = "The receiver's endpoint. Default: 0.")
    int remoteEndpoint;

    @Option(
            names = {"-N", "--iterations"},
            paramLabel = "N",
            description = "Timed round trips of each length. Default: 200.")
    long iterations = 200;

    @Option(
            names = {"-W", "--warmup"},
            paramLabel = "N",
            description = "Round trips before those. Default: 100.")
    long warmup = 100;

    @Option(
            names = {"-S", "--start"},
            paramLabel = "BYTES",
            description = "The first length. Default: 0.")
    long first;

    @Option(
            names = {"-E", "--end"},
            paramLabel = "BYTES",
            description = "Lengths stay below this. Default: 1048577, so the last is 1 MiB.")
    long end = 1024 * 1024 + 1;

    @Option(
            names = {"-M", "--multiplier"},
            paramLabel = "N",
            description = "Each length is the one before times this. Default: 2.")
    long multiplier = 2;

    @Option(
            names = {"-I", "--increment"},
            paramLabel = "BYTES",
            description = "Added to each length after the multiplication. Default: 0.")
    long increment;

    @Option(
            names = {"-P", "--pause"},
            paramLabel = "MILLISECONDS",
            description = "The pause after each length. Default: 100.")
    long pauseMs = 100;

    @Option(
            names = {"-U", "--unidirectional"},
            description = "Have each message answered by an empty one.")
    boolean unidirectional;

    @Option(
            names = {"-Y", "--synchronous"},
            description = "Send every message by rendezvous.")
    boolean synchronous;

    @Option(
            names = {"-a", "--align"},
            description = "Ask a real omx_perf to align its buffers.")
    boolean aligned;

    PerfPlan toPlan() {
        return new PerfPlan(
                iterations, warmup, first, end, multiplier, increment, aligned, unidirectional, synchronous);
    }
}
