package dev.weft.cli.kv;

import dev.weft.cli.Terminal;
import dev.weft.cli.Usage;
import dev.weft.cli.stream.Connection;
import dev.weft.client.stream.KeyValue;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import reactor.core.publisher.Mono;

@Command(name = "delete", description = "Take a key's value away, and write the revision of that.")
final class DeleteCommand implements Runnable {
    @Mixin
    private Bucket bucket = new Bucket();

    @Parameters(index = "1", paramLabel = "KEY", description = "Like users.42.name.")
    private String key = "";

    @Option(
            names = "--if-revision",
            paramLabel = "N",
            description = "Compare and set: fail unless the key's latest change has this revision.")
    private @Nullable Long revision;

    @Option(names = "--purge", description = "Take its history away too.")
    private boolean purge;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        Usage.notBoth(purge && revision != null, "--purge", "--if-revision");
        Terminal.write(connection.ask(streams -> Usage.checked(() -> delete(bucket.in(streams)))) + "\n");
    }

    private Mono<Long> delete(KeyValue values) {
        if (revision != null) {
            return values.delete(key, revision);
        }
        return purge ? values.purge(key) : values.delete(key);
    }
}
