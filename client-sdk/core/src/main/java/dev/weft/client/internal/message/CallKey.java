package dev.weft.client.internal.message;

/** Names a request, as one of its two ends sees it: by the client at the other end, and the id that the requester chose. */
public record CallKey(long partner, long id) {}
