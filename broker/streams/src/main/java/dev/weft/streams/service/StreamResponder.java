package dev.weft.streams.service;

import dev.weft.client.stream.StreamInfo;

/** What answers for one stream on this broker. */
sealed interface StreamResponder permits StreamServer, CatchUpResponder {
    StreamInfo info();

    void close();
}
