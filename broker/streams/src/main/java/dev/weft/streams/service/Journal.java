package dev.weft.streams.service;

import dev.weft.client.WeftException;
import dev.weft.streams.storage.Command;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The way by which a command becomes durable, and is applied. */
@FunctionalInterface
interface Journal {
    /** Tells later, in the order of the commands, that it has been applied here, or why it may not have been. */
    void submit(Command command, Consumer<@Nullable WeftException> outcome);
}
