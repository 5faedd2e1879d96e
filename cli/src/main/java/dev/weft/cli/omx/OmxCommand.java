package dev.weft.cli.omx;

import dev.weft.cli.CommandException;
import picocli.CommandLine.Command;

/** Groups the Open-MX tools. */
@Command(
        name = "omx",
        description = "Inspect and measure Open-MX: info, perf and decode.",
        subcommands = {InfoCommand.class, PerfCommand.class, DecodeCommand.class})
public final class OmxCommand implements Runnable {
    @Override
    public void run() {
        throw CommandException.usage("A tool is missing. Name info, perf or decode; see 'weft omx --help'.");
    }
}
