package dev.weft.client.stream;

import dev.weft.client.Message;
import java.time.Instant;

/**
 * A message from a stream. It is the receiver's to keep.
 *
 * @param sequence its place in the stream, from 1
 * @param time when it was stored, by its broker's clock; never before that of the message ahead of it
 */
public record StoredMessage(long sequence, Instant time, Message message) {}
