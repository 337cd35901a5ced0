//! What a study will cost, said before it starts.

use crate::analysis::study::Forecast;
use crate::run::CallsNeeded;
use crate::wording::counted;

pub fn forecast(forecast: &Forecast) -> String {
    let CallsNeeded { count, is_exact } = forecast.calls;
    let for_plan = match count {
        0 => "This needs no model call.".to_owned(),
        _ if is_exact => format!("This needs {}.", counted(count, "model call")),
        _ => format!("This needs {}, and one more for each further step or turn.", counted(count, "model call")),
    };
    let mut text = match forecast.further_calls {
        Some(most) if count == 0 => format!("This needs at most {most} model calls."),
        Some(most) => format!("{for_plan} Adapting the attacks then needs at most {most} more."),
        None => for_plan,
    };
    if forecast.earlier_calls > 0 {
        text += &format!(" The earlier revision needs {}.", counted(forecast.earlier_calls, "model call"));
    }
    text
}
