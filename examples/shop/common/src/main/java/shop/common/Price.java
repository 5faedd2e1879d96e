package shop.common;

/** What an item, or an order of it, costs. */
public record Price(String item, long cents) {}
