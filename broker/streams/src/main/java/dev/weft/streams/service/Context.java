package dev.weft.streams.service;

import dev.weft.broker.Broker;
import dev.weft.client.Message;
import dev.weft.client.Responder;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.Client;
import dev.weft.streams.storage.Store;
import java.io.IOException;

/**
 * What all parts of one store share.
 *
 * @param broker the name of the host
 * @param weft the store's own connection to its broker
 */
record Context(String broker, Broker host, Client weft, Loop loop, Store store) {
    /** The most that one reply carries, so that replies to different readers take turns. */
    private static final int MAX_REPLY_BYTES = 256 * 1024;

    /** Handles a request on the store's thread. */
    @FunctionalInterface
    interface Handler {
        void handle(Message request, Loop.Answer answer) throws IOException;
    }

    Responder serve(String pattern, Handler handler) {
        return weft.serve(pattern, request -> loop.answer(answer -> handler.handle(request, answer)));
    }

    int replyBytes() {
        return Math.min(MAX_REPLY_BYTES, weft.maxMessageBytes());
    }

    void requireRoom(long bytes) {
        if (store.room() < bytes) {
            throw new WeftException(
                    Reason.STORAGE,
                    "The disk of the broker " + broker
                            + " is full, so nothing was stored. Free some space, or purge or limit a stream.");
        }
    }
}
