//! Each sender's whole messages.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::docs;
use super::tokens::{deserialize_impl, from_impl, ident, view_of_variant, write_impls};
use crate::model::{Revision, Sender, Side};

struct Names {
    sender: String,
    message: Ident,
    payload: Ident,
    requests: Ident,
    notifications: Ident,
    results: Ident,
    request: Ident,
    notification: Ident,
    response: Ident,
}

pub fn emit(revision: &Revision) -> TokenStream {
    let sides = revision.sides.iter().map(|side| {
        let names = Names::of(side);
        let parts = [
            names.types(revision),
            names.methods(),
            names.conversions(),
            names.encoding(revision.is_legacy() || side.sender == Sender::Client),
        ];
        parts.into_iter().collect::<TokenStream>()
    });
    quote! {
        //! Each sender's whole messages.
        use super::*;
        use crate::message;
        use crate::syntax::read;
        use crate::syntax::write::{self, Write as _};
        #(#sides)*
    }
}

impl Names {
    fn of(side: &Side) -> Self {
        let sender = side.sender.to_string();
        Self {
            message: format_ident!("{sender}Message"),
            payload: format_ident!("MessageFrom{sender}"),
            requests: ident(&side.requests),
            notifications: ident(&side.notifications),
            results: ident(&side.results),
            request: format_ident!("{sender}JsonrpcRequest"),
            notification: format_ident!("{sender}JsonrpcNotification"),
            response: format_ident!("{sender}JsonrpcResponse"),
            sender,
        }
    }

    fn types(&self, revision: &Revision) -> TokenStream {
        let Self {
            message,
            payload,
            requests,
            notifications,
            results,
            request,
            notification,
            response,
            ..
        } = self;
        let sender = self.sender.to_lowercase();
        let doc = |text: &str| {
            docs::own(
                &text
                    .replace("{sender}", &sender)
                    .replace("{message}", &message.to_string())
                    .replace("{module}", &revision.feature()),
            )
        };
        let message_docs = doc(include_str!("message.md"));
        let payload_docs =
            doc("Anything that a {sender} sends, without its envelope. [`ToMessage`] adds that.");
        let request_docs = doc("A {sender}'s request with its id.");
        let notification_docs = doc("A {sender}'s notification as a whole message.");
        let response_docs = doc("A {sender}'s result with the id of its request.");
        let batch = revision.has_batches().then(|| {
            let (name, docs) = (
                format_ident!("{message}s"),
                doc("One [`{message}`] or a batch of them."),
            );
            quote!(#docs pub type #name = Messages<#message>;)
        });
        quote! {
            #message_docs
            #[derive(Clone, Debug, PartialEq)]
            pub enum #message {
                /// A request.
                Request(#request),
                /// A notification.
                Notification(#notification),
                /// A response with a result.
                Response(#response),
                /// A response with an error.
                Error(JsonrpcErrorResponse),
            }
            #request_docs
            pub type #request = RequestMessage<#requests>;
            #notification_docs
            pub type #notification = NotificationMessage<#notifications>;
            #response_docs
            pub type #response = ResultMessage<#results>;
            #batch
            #payload_docs
            #[derive(Clone, Debug, PartialEq)]
            pub enum #payload {
                /// A request.
                #requests(#requests),
                /// A notification.
                #notifications(#notifications),
                /// A result.
                #results(#results),
                /// An error.
                Error(RpcError),
            }
        }
    }

    fn methods(&self) -> TokenStream {
        let Self {
            message,
            requests,
            notifications,
            results,
            ..
        } = self;
        quote! {
            impl #message {
                /// Reads UTF-8 bytes, as `str::parse` reads text.
                ///
                /// # Errors
                ///
                /// If they are not such a message. The error has the code, id and path to answer with.
                #[inline]
                pub fn from_slice(bytes: &[u8]) -> Result<Self, DecodeError> {
                    Decoder::new().decode_slice(bytes)
                }
                /// A request.
                pub fn request(id: impl Into<RequestId>, request: impl Into<#requests>) -> Self {
                    Self::Request(RequestMessage::new(id, request))
                }
                /// A notification.
                pub fn notification(notification: impl Into<#notifications>) -> Self {
                    Self::Notification(NotificationMessage::new(notification))
                }
                /// The response that gives request `id` its result.
                pub fn response(id: impl Into<RequestId>, result: impl Into<#results>) -> Self {
                    Self::Response(ResultMessage::new(id, result))
                }
                /// The response that says request `id` failed.
                pub fn error(id: impl Into<RequestId>, error: impl Into<RpcError>) -> Self {
                    Self::Error(JsonrpcErrorResponse::new(error).with_id(id))
                }
                /// The kind of message.
                #[inline]
                pub fn kind(&self) -> MessageKind {
                    match self {
                        Self::Request(_) => MessageKind::Request,
                        Self::Notification(_) => MessageKind::Notification,
                        Self::Response(_) => MessageKind::Response,
                        Self::Error(_) => MessageKind::Error,
                    }
                }
                /// The id of a request, or of the request that a response answers.
                #[inline]
                pub fn request_id(&self) -> Option<&RequestId> {
                    match self {
                        Self::Request(message) => Some(&message.id),
                        Self::Notification(_) => None,
                        Self::Response(message) => Some(&message.id),
                        Self::Error(message) => message.id.as_ref(),
                    }
                }
                /// The method of a request or notification.
                #[inline]
                pub fn method(&self) -> Option<&str> {
                    match self {
                        Self::Request(message) => Some(message.request.method()),
                        Self::Notification(message) => Some(message.notification.method()),
                        Self::Response(_) | Self::Error(_) => None,
                    }
                }
            }
        }
    }

    fn conversions(&self) -> TokenStream {
        let Self {
            message,
            payload,
            requests,
            notifications,
            results,
            request,
            notification,
            response,
            ..
        } = self;
        let from = [
            from_impl(request, message, &quote!(Self::Request(value))),
            from_impl(notification, message, &quote!(Self::Notification(value))),
            from_impl(response, message, &quote!(Self::Response(value))),
            from_impl(
                &quote!(JsonrpcErrorResponse),
                message,
                &quote!(Self::Error(value)),
            ),
            from_impl(
                message,
                payload,
                &quote! {
                    match value {
                        #message::Request(message) => Self::#requests(message.request),
                        #message::Notification(message) => Self::#notifications(message.notification),
                        #message::Response(message) => Self::#results(message.result),
                        #message::Error(message) => Self::Error(message.error),
                    }
                },
            ),
        ];
        quote! {
            #(#from)*
            impl<T: Into<#payload>> FromMessage<T> for #message {
                fn from_message(message: T, request_id: Option<RequestId>) -> Result<Self, RpcError> {
                    Ok(match message.into() {
                        #payload::#requests(request) => Self::request(message::require_id(request_id, "a request")?, request),
                        #payload::#notifications(notification) => {
                            message::forbid_id(request_id.as_ref())?;
                            Self::notification(notification)
                        }
                        #payload::#results(result) => Self::response(message::require_id(request_id, "a result")?, result),
                        #payload::Error(error) => Self::Error(JsonrpcErrorResponse { error, id: request_id, extra: JsonObject::new() }),
                    })
                }
            }
        }
    }

    /// A modern server sends no requests, so its messages are not `answered`.
    fn encoding(&self, answered: bool) -> TokenStream {
        let framing = ident(if answered { "Message" } else { "Unanswered" });
        let Self {
            message,
            payload,
            requests,
            notifications,
            results,
            ..
        } = self;
        let parts = [requests, notifications, results, &ident("Error")].map(Ident::clone);
        let kinds = ["Request", "Notification", "Response", "Error"].map(ident);
        let serde = [
            deserialize_impl(message),
            write_impls(message, &view_of_variant(kinds.into_iter())),
            write_impls(payload, &view_of_variant(parts.into_iter())),
        ];
        quote! {
            impl message::Message for #message {
                type Requests = #requests;
                type Notifications = #notifications;
                type Results = #results;
                #[inline]
                fn kind_mut(&mut self) -> message::KindMut<'_, Self> {
                    match self {
                        Self::Request(message) => message::KindMut::Request(message),
                        Self::Notification(message) => message::KindMut::Notification(message),
                        Self::Response(message) => message::KindMut::Response(message),
                        Self::Error(_) => message::KindMut::Blank,
                    }
                }
            }
            impl read::Read for #message {
                #[inline]
                fn blank() -> Self {
                    Self::Error(read::Read::blank())
                }
                fn read(&mut self, reader: &mut read::Reader<'_>) -> read::Step {
                    message::read(self, reader)
                }
                fn framing() -> read::Framing {
                    read::Framing::#framing
                }
            }
            impl std::str::FromStr for #message {
                type Err = DecodeError;
                #[inline]
                fn from_str(text: &str) -> Result<Self, DecodeError> {
                    Decoder::new().decode(text)
                }
            }
            impl std::fmt::Display for #message {
                #[inline]
                fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    let answers = self.request_id().filter(|_| self.kind() != MessageKind::Request);
                    message::display(write::json_of(self.json_view()), answers, formatter)
                }
            }
            #(#serde)*
        }
    }
}
