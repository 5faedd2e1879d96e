package dev.weft.fabric.openmx;

import dev.weft.fabric.openmx.internal.socket.Transmitter;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Keeps the endpoints of a class's tests to their packet sockets. */
public final class WithoutXdp implements BeforeAllCallback, AfterAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) {
        System.setProperty(Transmitter.XDP, "false");
    }

    @Override
    public void afterAll(ExtensionContext context) {
        System.clearProperty(Transmitter.XDP);
    }
}
