package shop.common;

/** The event {@code events.shipped}. */
public record Parcel(String orderId, String warehouse) {}
