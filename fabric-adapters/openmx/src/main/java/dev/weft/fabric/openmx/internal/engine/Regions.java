package dev.weft.fabric.openmx.internal.engine;

import static dev.weft.fabric.openmx.internal.wire.PullRequestPacket.BLOCK_FRAMES;

import dev.weft.fabric.FabricCounters.Event;
import dev.weft.fabric.openmx.internal.wire.PullRequestPacket;
import dev.weft.fabric.openmx.internal.wire.Rendezvous;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The large messages that are on offer to one partner, and the blocks of them that it has asked for. */
final class Regions {
    static final int MAX_OPEN = 128;

    /** Where real nodes start. */
    private static final int FIRST_SEQNUM = 23;

    /** A request beyond this is dropped, and its puller repeats it. */
    private static final int MAX_BLOCKS_WAITING = Scoreboard.RANGE;

    /** Between two turns, messages go first. */
    private static final int FRAMES_PER_TURN = 32;

    private final @Nullable Transfer[] transfers = new Transfer[MAX_OPEN];
    private final byte[] uses = new byte[MAX_OPEN];
    private final ArrayDeque<Block> waiting = new ArrayDeque<>();
    private final ArrayDeque<Block> spare = new ArrayDeque<>();
    private final Partner partner;
    private final FrameWriter writer;
    private int openCount;

    private static final class Block {
        int region;
        int handle;
        int magic;
        int offset;
        int end;
    }

    Regions(Partner partner, FrameWriter writer) {
        this.partner = partner;
        this.writer = writer;
    }

    int openCount() {
        return openCount;
    }

    /** Takes the lowest free id, of which there must be one, and returns the region. */
    int open(Transfer transfer) {
        int id = 0;
        while (transfers[id] != null) {
            id++;
        }
        transfers[id] = transfer;
        openCount++;
        return regionOf(id);
    }

    void onNotify(int region, long length) {
        Transfer transfer = find(region);
        if (transfer != null) {
            int id = Rendezvous.regionId(region);
            transfers[id] = null;
            uses[id]++;
            openCount--;
            transfer.onTransferred(Math.min(length, transfer.bytes().capacity()));
        }
    }

    /** Returns false if there is no such region. */
    boolean onRequest(PullRequestPacket request) {
        Transfer transfer = find(request.region());
        if (transfer == null) {
            return false;
        }
        long replyLength = partner.sizes().reply();
        long offset = request.firstFrame() * replyLength;
        long length = request.blockLength();
        // Only the last block of a pull ends in a short reply.
        if (length > BLOCK_FRAMES * replyLength
                || (length % replyLength != 0 && offset + length != request.totalLength())) {
            partner.onMiscutFrame();
        } else if (length == 0 || offset + length > transfer.bytes().capacity()) {
            partner.count(Event.MALFORMED);
        } else if (waiting.size() < MAX_BLOCKS_WAITING) {
            Block block = spare.isEmpty() ? new Block() : spare.removeLast();
            block.region = request.region();
            block.handle = request.handle();
            block.magic = request.magic();
            block.offset = (int) offset;
            block.end = (int) (offset + length);
            waiting.addLast(block);
        }
        return true;
    }

    boolean hasBlocksWaiting() {
        return !waiting.isEmpty();
    }

    /** Sends some replies, and returns how many. */
    int serve() {
        int count = 0;
        while (count < FRAMES_PER_TURN && !waiting.isEmpty()) {
            Block block = waiting.getFirst();
            Transfer transfer = find(block.region);
            if (transfer != null) {
                int length = Math.min(partner.sizes().reply(), block.end - block.offset);
                if (!writer.addPullReply(block.handle, block.magic, transfer.bytes(), block.offset, length)) {
                    break;
                }
                block.offset += length;
                count++;
            }
            if (transfer == null || block.offset == block.end) {
                spare.addLast(waiting.removeFirst());
            }
        }
        return count;
    }

    private @Nullable Transfer find(int region) {
        int id = Rendezvous.regionId(region);
        return id < MAX_OPEN && regionOf(id) == region ? transfers[id] : null;
    }

    private int regionOf(int id) {
        return Rendezvous.region(id, FIRST_SEQNUM + uses[id]);
    }
}
