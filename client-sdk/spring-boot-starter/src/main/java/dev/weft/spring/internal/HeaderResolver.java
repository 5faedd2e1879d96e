package dev.weft.spring.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.MethodParameter;
import org.springframework.core.convert.ConversionService;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.messaging.handler.annotation.support.HeaderMethodArgumentResolver;

/** Spring's resolver for its own {@code @Header}. Like Kafka's listeners, it uses the application's converters, and reads bytes as UTF-8. */
final class HeaderResolver extends HeaderMethodArgumentResolver {
    final ConversionService conversions;

    private HeaderResolver(ConversionService conversions, ConfigurableListableBeanFactory beans) {
        super(conversions, beans);
        this.conversions = conversions;
    }

    static HeaderResolver of(ConfigurableListableBeanFactory beans) {
        var conversions = new ApplicationConversionService();
        conversions.addConverter(String.class, byte[].class, text -> text.getBytes(UTF_8));
        conversions.addConverter(byte[].class, String.class, bytes -> new String(bytes, UTF_8));
        ApplicationConversionService.addBeans(conversions, beans);
        return new HeaderResolver(conversions, beans);
    }

    /** It also finds the sender's headers that Spring's have under another name, or have replaced by values of their own. */
    @Override
    protected @Nullable Object resolveArgumentInternal(MethodParameter parameter, Message<?> message, String name) {
        String sent = ((Received) message).message.headers().get(name);
        if (sent != null && (name.equals(MessageHeaders.ID) || name.equals(MessageHeaders.TIMESTAMP))) {
            return sent;
        }
        return message.getHeaders().getOrDefault(name, sent);
    }
}
