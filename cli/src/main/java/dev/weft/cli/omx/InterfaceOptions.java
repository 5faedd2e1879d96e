package dev.weft.cli.omx;

import dev.weft.cli.CommandException;
import dev.weft.fabric.openmx.api.MxOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the tools that open an endpoint. */
final class InterfaceOptions {
    @Option(
            names = {"-i", "--interface"},
            required = true,
            paramLabel = "IF",
            description = "The Ethernet interface. Opening it needs CAP_NET_RAW.")
    private String interfaceName = "";

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "What other hosts know this one by. Default: the host name and ':0'.")
    private @Nullable String name;

    String interfaceName() {
        return interfaceName;
    }

    MxOptions toOptions() {
        try {
            MxOptions options = MxOptions.on(interfaceName);
            return name == null ? options : options.name(name);
        } catch (IllegalArgumentException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
    }

    static void requireRange(String option, long value, long least, long most) {
        if (value < least || value > most) {
            throw CommandException.usage(
                    option + " cannot be " + value + ". Choose a number from " + least + " to " + most + ".");
        }
    }
}
