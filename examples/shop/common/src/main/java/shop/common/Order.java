package shop.common;

/** What a customer asks for. */
public record Order(String customer, String item, int count) {
    public Order {
        customer = customer == null ? "guest" : customer;
    }
}
