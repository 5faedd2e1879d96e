package dev.weft.cli.stream;

import dev.weft.cli.Notices;
import dev.weft.client.stream.StreamInfo;
import dev.weft.fabric.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "resolve",
        description =
                "Part streams that were added apart with one name or the same subjects. Each keeps its messages and consumers.")
final class ResolveCommand implements Runnable {
    @Parameters(
            index = "0",
            paramLabel = "NAME",
            description =
                    "The name that two conflicting streams share, or the stream that should give up its shared patterns.")
    private String name = "";

    @Option(
            names = "--keep",
            paramLabel = "BROKER",
            description = "Whose stream keeps the name. Default: the replicated one, or else the oldest.")
    private @Nullable String keeper;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {
        List<StreamInfo> changed =
                connection.ask(streams -> streams.resolve(name, keeper).collectList());
        if (changed.isEmpty()) {
            Notices.print("The stream " + name + " conflicts with no other.");
        }
        changed.forEach(info -> Notices.print(describe(info)));
    }

    private String describe(StreamInfo info) {
        String now = info.spec().name();
        List<String> subjects = info.spec().subjects();
        return "The stream %s on the broker %s %scaptures %s. It keeps its consumers and its messages: %d.%s"
                .formatted(
                        name,
                        Text.quoted(info.broker()),
                        now.equals(name) ? "now " : "is now " + now + ", and ",
                        subjects.isEmpty() ? "nothing" : "only " + Text.quoted(String.join(" ", subjects)),
                        info.messages(),
                        now.equals(name) ? "" : " To work them off, run your consumers on " + now + " too.");
    }
}
