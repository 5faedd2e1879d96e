package dev.weft.streams.service;

import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.streams.storage.Command;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** Checks the blocks that come from a backup or another replica, and makes commits of whole messages from them. */
final class BlockLoader {
    private final BlockReader reader = new BlockReader();
    private final ByteArrayOutputStream gathered = new ByteArrayOutputStream();

    /** Where in what is gathered the last block is that ends a message, or -1. */
    private int lastWhole = -1;

    private long next;
    private long timeMs;

    /** Returns a command for the messages that are whole now, if there are any. Throws a {@link ProtocolException} at a bad block. */
    @Nullable
    Command add(long stream, long streamNext, byte[] blocks) {
        BlockReader.forEach(blocks, 0, this::add);
        if (lastWhole < 0) {
            return null;
        }
        byte[] all = gathered.toByteArray();
        Block last = new Block().wrap(all, lastWhole);
        last.markEndOfCommit();
        int end = lastWhole + last.length();
        lastWhole = -1;
        gathered.reset();
        gathered.write(all, end, all.length - end);
        var command = new byte[Command.HEADER_LENGTH + end];
        System.arraycopy(all, 0, command, Command.HEADER_LENGTH, end);
        return Command.append(stream, streamNext, command, command.length);
    }

    private void add(Block block) {
        if (block.sequence() < Math.max(1, next) || block.count() < 0 || block.timeMs() < timeMs) {
            throw new ProtocolException("blocks are out of order");
        }
        reader.read(block, (sequence, message) -> lastWhole = gathered.size());
        gathered.write(block.array(), block.offset(), block.length());
        next = block.end();
        timeMs = block.timeMs();
    }
}
