package dev.weft.test;

import dev.weft.broker.BrokerSettings;
import dev.weft.client.Weft;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives JUnit's tests parameters of the types {@link Weft} and {@link EmbeddedBroker}.
 *
 * <p>Each test has a broker of its own, which its constructor, {@code @BeforeEach} and {@code @AfterEach} methods share.
 * If a {@code @BeforeAll} method takes either type, or the constructor of a class with one instance does, the whole class
 * shares that broker instead. Each {@code Weft} parameter is a new client, closed when its test or class ends.
 */
public final class WeftExtension implements ParameterResolver {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(WeftExtension.class);

    private final UnaryOperator<BrokerSettings> change;

    /** With the default settings, as for {@code @ExtendWith}. */
    public WeftExtension() {
        this(UnaryOperator.identity());
    }

    /** With other settings, for a static field with {@code @RegisterExtension}. */
    public WeftExtension(UnaryOperator<BrokerSettings> change) {
        this.change = change;
    }

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Weft.class || type == EmbeddedBroker.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        // A store looks in those of the enclosing scopes too, and closes its own values, the last first.
        ExtensionContext.Store store = context.getStore(NAMESPACE);
        EmbeddedBroker broker = store.get(this, EmbeddedBroker.class);
        if (broker == null) {
            broker = EmbeddedBroker.start(change);
            store.put(this, broker);
        }
        return parameter.getParameter().getType() == Weft.class ? connect(broker, store) : broker;
    }

    private static Weft connect(EmbeddedBroker broker, ExtensionContext.Store store) {
        Weft client = broker.connect();
        store.put(new Object(), (AutoCloseable) () -> broker.disconnect(client));
        return client;
    }
}
