package dev.weft.broker.internal.session;

import dev.weft.fabric.Link;
import dev.weft.protocol.Identity;

/** What the two ends of a new session have told each other. */
public record Handshake(Identity local, Identity remote, long sessionId, Link link, int version) {}
