package dev.weft.streams.service;

import dev.weft.client.Message;
import dev.weft.client.internal.stream.Fields;
import dev.weft.client.stream.StreamInfo;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.storage.Command;
import dev.weft.streams.storage.StoredStream;
import java.util.List;
import reactor.core.Disposable;
import reactor.core.Disposables;

/** Answers for a stream whose leader has yet to copy some of its messages: it says so, and lets the stream be removed. */
final class CatchUpResponder implements StreamResponder {
    private final Disposable.Composite responders = Disposables.composite();
    private final Context context;
    private final StoredStream stream;
    private final Replication replication;

    CatchUpResponder(Context context, StoredStream stream, Replication replication) {
        this.context = context;
        this.stream = stream;
        this.replication = replication;
        responders.add(context.serve(StreamSubjects.USE + stream.spec().name(), this::onUse));
        responders.add(context.serve(StreamSubjects.MANAGE + stream.spec().name(), this::onManage));
    }

    @Override
    public StreamInfo info() {
        return new StreamInfo(
                stream.spec(),
                context.broker(),
                stream.first(),
                stream.next() - 1,
                stream.bytes(),
                0,
                List.of(),
                replication.backfill.troubleOf(stream));
    }

    @Override
    public void close() {
        responders.dispose();
    }

    private void onUse(Message message, Loop.Answer answer) {
        require("info", message);
        answer.end(new Fields().put("id", stream.id).putInfo(info()).payload());
    }

    private void onManage(Message message, Loop.Answer answer) {
        require("remove", message);
        replication.submit(Command.remove(stream.id), answer::endWith);
    }

    private void require(String operation, Message message) {
        Fields request = message.headers().isEmpty() ? StreamServer.requestTo(stream, message) : null;
        if (request == null || !request.text("op").equals(operation) || request.is("whole")) {
            throw Loop.notNow("The leader is still copying the stream.");
        }
    }
}
