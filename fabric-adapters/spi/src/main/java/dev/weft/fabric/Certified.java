package dev.weft.fabric;

/**
 * Who the other end of a link has proved to be.
 *
 * @param name as its certificate has it, which may be any text
 * @param broker whether it may act as a broker
 */
@Internal
public record Certified(String name, boolean broker) {}
