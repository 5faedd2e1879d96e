package dev.weft.server;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.core.spi.ContextAwareBase;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Sets Logback up, which finds this as a service. Reading an XML file instead would slow the start of every command. */
public final class Logging extends ContextAwareBase implements Configurator {
    /** Call it before a second thread can log: SLF4J complains on standard error of what is logged while it starts. */
    public static void initialise() {
        LoggerFactory.getILoggerFactory();
    }

    /** Adds Weft's ordinary events to the warnings and errors, which every command logs. */
    public static void includeInfo() {
        setLevel("dev.weft", Level.INFO);
    }

    /** With null, the logger has its parent's level again. */
    static void setLevel(String logger, @Nullable Level level) {
        ((Logger) LoggerFactory.getLogger(logger)).setLevel(level);
    }

    @Override
    public ExecutionStatus configure(LoggerContext loggers) {
        var appender = new QueuedAppender();
        appender.setContext(loggers);
        appender.start();
        Runtime.getRuntime().addShutdownHook(new Thread(appender::stop, "weft-log-end"));

        Logger root = loggers.getLogger(Logger.ROOT_LOGGER_NAME);
        root.setLevel(Level.WARN);
        root.addAppender(appender);
        // Netty warns of a host without IP addresses, which is an ordinary host for a broker.
        loggers.getLogger("io.netty").setLevel(Level.ERROR);
        return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
    }
}
