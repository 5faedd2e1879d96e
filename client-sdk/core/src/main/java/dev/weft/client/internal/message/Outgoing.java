package dev.weft.client.internal.message;

import dev.weft.protocol.Body;

/** A message that is ready to be sent. */
public record Outgoing(Topic topic, Body body) {}
