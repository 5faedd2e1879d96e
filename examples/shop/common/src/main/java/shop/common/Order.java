package shop.common;

/** What a customer asks for. */
public record Order(String item, int count) {}
