package dev.weft.spring.internal;

import dev.weft.client.proxy.Publication;
import dev.weft.client.proxy.WeftClients;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.support.InstanceSupplier;
import org.springframework.beans.factory.support.RegisteredBean;

/** Makes the bean of one declarative client. Code that Spring's AOT processing has generated uses it too. */
public record ClientSupplier<T>(Class<T> type) implements InstanceSupplier<T> {
    @Override
    public T get(RegisteredBean bean) {
        BeanFactory beans = bean.getBeanFactory();
        // The application's own WeftClients lack the router.
        WeftClients clients = beans.getBean(WeftClients.class).withRouter(beans.getBean(Publication.Router.class));
        try {
            return clients.create(type);
        } catch (IllegalArgumentException e) {
            throw new DeclarationException(String.valueOf(e.getMessage()), e);
        }
    }
}
