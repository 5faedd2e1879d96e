package dev.weft.streams.simulation;

import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Start;
import dev.weft.protocol.stream.UseRequest;
import java.util.ArrayList;
import java.util.List;

/** Reads {@code orders} from its start, and goes on where it was after a break. */
final class Follower {
    final List<Ledger.Sent> read = new ArrayList<>();
    boolean isDone;

    private final Client client;
    private final Ledger ledger;
    private final String filter;
    private long next = 1;
    private long until;

    Follower(Client client, Ledger ledger, String filter, long until) {
        this.client = client;
        this.ledger = ledger;
        this.filter = filter;
        this.until = until;
        open();
    }

    private void open() {
        var blocks = new BlockReader();
        client.follow(
                Ledger.STREAM,
                new UseRequest.Read(0, Start.at(1), filter, until, next, false),
                reply -> onReply(reply, blocks),
                isWell -> {
                    isDone = isWell;
                    if (!isDone) {
                        open();
                    }
                });
    }

    private void onReply(Reply reply, BlockReader blocks) {
        if (reply instanceof Reply.Opened opened) {
            until = opened.until();
        } else if (reply instanceof Reply.Gap gap) {
            ledger.onGap(gap);
            next = gap.next();
        } else if (reply instanceof Reply.Blocks some) {
            BlockReader.forEach(
                    some.blocks(),
                    block -> blocks.read(block, (sequence, body) -> {
                        Ledger.require(
                                read.isEmpty() || read.get(read.size() - 1).sequence < sequence,
                                "Message " + sequence + " is read out of order");
                        read.add(ledger.onSeen(sequence, block.subject(), body));
                    }));
            next = some.next();
        }
    }
}
