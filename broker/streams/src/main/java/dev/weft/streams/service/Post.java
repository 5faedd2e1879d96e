package dev.weft.streams.service;

import dev.weft.client.stream.StreamInfo;

/** What answers for one stream on this broker. */
sealed interface Post permits Desk, Standstill {
    StreamInfo info();

    void close();
}
