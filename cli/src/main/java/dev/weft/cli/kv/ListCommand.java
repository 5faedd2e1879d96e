package dev.weft.cli.kv;

import com.grack.nanojson.JsonObject;
import dev.weft.cli.Columns;
import dev.weft.cli.Figures;
import dev.weft.cli.JsonLine;
import dev.weft.cli.Terminal;
import dev.weft.cli.stream.Connection;
import dev.weft.client.stream.BucketSpec;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "list", description = "List the mesh's buckets.")
final class ListCommand implements Runnable {

    @Option(names = "--json", description = "Write an array of objects.")
    private boolean json;

    @Mixin
    private Connection connection = new Connection();

    @Override
    public void run() {

        List<StreamInfo> all = connection.ask(streams -> streams.list()
                .filter(info -> info.spec().name().startsWith(BucketSpec.STREAM_PREFIX))
                .collectList());
        Terminal.write(json ? JsonLine.of(all.stream().map(ListCommand::object).toList()) + "\n" : table(all));
    }

    private static String table(List<StreamInfo> buckets) {
        var table = new Columns()
                .text("BUCKET", "BROKER")
                .figures("REPLICAS", "HISTORY", "TTL", "ENTRIES", "SIZE")
                .text("TROUBLE");
        for (StreamInfo info : buckets) {
            StreamSpec spec = info.spec();
            table.add(
                    nameOf(info),
                    info.broker(),
                    Figures.count(spec.replicas()),
                    Figures.count(spec.maxPerSubject()),
                    spec.maxAge().isZero() ? "none" : Figures.age(spec.maxAge().toMillis()),
                    Figures.count(info.messages()),
                    Figures.bytes((double) info.bytes()),
                    info.trouble());
        }
        return table.toString();
    }

    private static Map<String, Object> object(StreamInfo info) {
        return JsonObject.builder()
                .value("name", nameOf(info))
                .value("broker", info.broker())
                .value("replicas", info.spec().replicas())
                .value("history", info.spec().maxPerSubject())
                .value("ttlMs", info.spec().maxAge().toMillis())
                .value("maxBytes", info.spec().maxBytes())
                .value("entries", info.messages())
                .value("bytes", info.bytes())
                .value("trouble", info.trouble())
                .done();
    }

    private static String nameOf(StreamInfo info) {
        return info.spec().name().substring(BucketSpec.STREAM_PREFIX.length());
    }
}
