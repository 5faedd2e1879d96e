package dev.weft.client.stream;

/**
 * A named consumer at one moment.
 *
 * @param position the sequence number before which every message is done with
 * @param lag how many messages are not done with. Those ahead count whether or not they match the filter
 * @param unacknowledged how many of those have been delivered
 * @param missed how many were removed or damaged before it was done with them
 */
public record ConsumerInfo(String name, String filter, long position, long lag, int unacknowledged, long missed) {}
