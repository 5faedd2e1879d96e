package dev.weft.cli;

import dev.weft.client.Overflow;
import dev.weft.client.Subscribe;
import dev.weft.fabric.Text;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "sub", description = "Write the body of each matching message, and a newline, to standard output.")
final class SubCommand implements Runnable {
    @Option(names = "--group", paramLabel = "NAME", description = "Share the messages: each goes to one member.")
    private @Nullable String group;

    @Option(names = "--by-key", description = "In a group, messages with the same key go to the same member.")
    private boolean byKey;

    @Option(
            names = "--overflow",
            paramLabel = "POLICY",
            description = "When the output is slow: hold (the publishers; the default), drop-oldest, latest or fail.")
    private String overflow = "hold";

    @Mixin
    private Watch watch = new Watch();

    @Override
    public void run() {
        watch.run(Usage.checked(this::terms));
    }

    private Subscribe terms() {
        if (byKey && group == null) {
            throw CommandException.usage("Only a group shares messages by key. Add --group NAME to --by-key.");
        }
        Subscribe terms = group == null ? Subscribe.defaults() : Subscribe.group(group);
        return (byKey ? terms.byKey() : terms).overflow(policy());
    }

    private Overflow policy() {
        return switch (overflow) {
            case "hold" -> Overflow.HOLD;
            case "drop-oldest" -> Overflow.DROP_OLDEST;
            case "latest" -> Overflow.LATEST;
            case "fail" -> Overflow.FAIL;
            default ->
                throw CommandException.usage(
                        "--overflow is " + Text.quoted(overflow) + ". Choose hold, drop-oldest, latest or fail.");
        };
    }
}
