package dev.weft.client.internal.stream;

/** Which stream and consumer a member has joined. Later ones of the same names have other ids, and it has no part in those. */
record Membership(long streamId, long consumerId) {}
