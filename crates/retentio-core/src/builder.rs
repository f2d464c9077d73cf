/// Writes one chainable setter for each field named. `text` fields are `Option<String>`, `optional` ones are any other
/// `Option`, and `plain` ones are set as given.
#[doc(hidden)]
#[macro_export]
macro_rules! setters {
    ($owner:ty {
        $(text: [$($text:ident),* $(,)?] $(,)?)?
        $(optional: [$($option:ident: $inner:ty),* $(,)?] $(,)?)?
        $(plain: [$($field:ident: $kind:ty),* $(,)?] $(,)?)?
    }) => {
        impl $owner {
            $($(
                #[doc = concat!("Sets `", stringify!($text), "`.")]
                #[must_use]
                pub fn $text(mut self, value: impl Into<String>) -> Self {
                    self.$text = Some(value.into());
                    self
                }
            )*)?
            $($(
                #[doc = concat!("Sets `", stringify!($option), "`.")]
                #[must_use]
                pub fn $option(mut self, value: $inner) -> Self {
                    self.$option = Some(value);
                    self
                }
            )*)?
            $($(
                #[doc = concat!("Sets `", stringify!($field), "`.")]
                #[must_use]
                pub fn $field(mut self, value: $kind) -> Self {
                    self.$field = value;
                    self
                }
            )*)?
        }
    };
}
