package shop.common;

/** An order that was accepted: the reply to {@code orders.place}, and the event {@code events.placed}. */
public record Receipt(String id, Order order, long cents) {}
