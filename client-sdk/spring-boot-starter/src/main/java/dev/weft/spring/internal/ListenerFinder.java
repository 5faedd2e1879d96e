package dev.weft.spring.internal;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.codec.Codecs;
import dev.weft.fabric.Text;
import dev.weft.spring.WeftErrorHandler;
import dev.weft.spring.WeftListener;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;

/** Makes a listener of each annotated method. It goes by the beans' types, so that lazy beans are found too. */
public final class ListenerFinder {
    private static final Log LOG = LogFactory.getLog(WeftListener.class);

    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Codecs codecs;
    private final WeftErrorHandler errors;

    public ListenerFinder(
            ConfigurableListableBeanFactory beans, Environment environment, Codecs codecs, WeftErrorHandler errors) {
        this.beans = beans;
        this.environment = environment;
        this.codecs = codecs;
        this.errors = errors;
    }

    List<Listener> find(Weft weft, DeclaredStreams declared) {
        var listeners = new ArrayList<Listener>();
        for (String bean : beans.getBeanNamesForType(Object.class)) {
            Class<?> type = ScopedProxyUtils.isScopedTarget(bean) ? null : typeOf(bean);
            if (type != null) {
                annotatedIn(type)
                        .forEach((method, annotation) -> listeners.addAll(
                                listen(weft, declared, beans.getBean(bean), type, method, annotation)));
            }
        }
        return List.copyOf(listeners);
    }

    private @Nullable Class<?> typeOf(String name) {
        Object bean = beans.containsSingleton(name) ? beans.getSingleton(name) : null;
        Class<?> type = bean == null || bean instanceof FactoryBean
                ? AutoProxyUtils.determineTargetClass(beans, name)
                : AopProxyUtils.ultimateTargetClass(bean);
        return type == null ? null : ClassUtils.getUserClass(type);
    }

    private static Map<Method, WeftListener> annotatedIn(Class<?> type) {
        // Spring's own classes have no listeners, and some have methods whose types are not on the class path.
        if (type.getName().startsWith("org.springframework.")
                || !AnnotationUtils.isCandidateClass(type, WeftListener.class)) {
            return Map.of();
        }
        MethodIntrospector.MetadataLookup<WeftListener> lookup =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, WeftListener.class);
        try {
            return MethodIntrospector.selectMethods(type, lookup);
        } catch (IllegalStateException | LinkageError e) {
            LOG.warn("Cannot look for listeners in " + type.getName() + ": " + e);
            return Map.of();
        }
    }

    private List<Listener> listen(
            Weft weft, DeclaredStreams declared, Object bean, Class<?> type, Method method, WeftListener annotation) {
        var failures = new Failures(type.getName() + "." + method.getName(), errors);
        try {
            var signature = new Signature(bean, type, method);
            var terms = ListenerTerms.of(annotation, signature, environment);
            DurableTerms durable = terms.durable();
            var arguments = new Arguments(signature, terms.template(), codecs, durable != null && durable.batch() > 0);
            LOG.info(failures.listener() + " " + describe(terms, signature));
            if (signature.takesFlux()) {
                return List.of(new FluxListener(weft, terms, signature, arguments, failures));
            }
            if (durable != null) {
                return List.of(new DurableListener(
                        weft, durable, terms.concurrency(), declared, signature, arguments, failures));
            }
            var calls = new Calls(signature, arguments, codecs, terms, failures);
            if (signature.replies()) {
                return List.of(new RequestListener(weft, terms, calls, failures));
            }
            // The broker keeps a key's order for each member, so each of a keyed listener's calls is a member.
            var members = new ArrayList<Listener>();
            for (int i = 0; i < terms.members(); i++) {
                members.add(new MessageListener(weft, terms, calls, failures));
            }
            return members;
        } catch (IllegalArgumentException | WeftException e) {
            throw new DeclarationException(
                    "The listener " + failures.listener() + " cannot be used. " + e.getMessage(), e);
        }
    }

    /** A method that happens to return a value, like what a repository saved, gets no publications, and nothing fails. */
    private static String describe(ListenerTerms terms, Signature signature) {
        String pattern = Text.quoted(terms.template().pattern());
        if (signature.replies()) {
            return "answers requests to " + pattern + ", and gets no publications, since it returns a reply";
        }
        DurableTerms durable = terms.durable();
        if (durable != null) {
            return "gets " + pattern + " from the stream " + durable.stream() + ", as the consumer "
                    + durable.options().name();
        }
        return terms.options()
                .groupName()
                .map(group -> "gets publications to " + pattern + ", in the group " + Text.quoted(group))
                .orElse("gets all publications to " + pattern);
    }
}
